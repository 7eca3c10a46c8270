import { parseXml, XmlElement } from '@rgrove/parse-xml';

/** Null if the text is not XML. */
export function rootOf(xml: string): XmlElement | null {
  try {
    // Test output is copied in with its control characters, which XML forbids even as references.
    return parseXml(xml.replace(/&#(x1?[\da-f]|[12]?\d);/gi, (found) => (/#(xa|10);/i.test(found) ? '\n' : ' '))).root;
  } catch {
    return null;
  }
}

export function elementsOf({ children }: XmlElement): XmlElement[] {
  return children.filter((child) => child instanceof XmlElement);
}

export function childOf(element: XmlElement, name: string): XmlElement | undefined {
  return elementsOf(element).find((child) => child.name === name);
}

/** The outermost elements of that name, at any depth. */
export function descendantsOf(element: XmlElement, name: string): XmlElement[] {
  return elementsOf(element).flatMap((child) => (child.name === name ? child : descendantsOf(child, name)));
}
