import type { XmlElement } from '@rgrove/parse-xml';
import { failureFrom, framesOf } from './javascript.ts';
import { markedLines, pythonFrames, pythonKind } from './python.ts';
import { type Failure, placesIn, type Reader } from './test-results.ts';
import { childOf, elementsOf, rootOf } from './xml.ts';

export const readJunit: Reader = (text) => {
  const [start, end] = [text.search(/<testsuites?[\s>]/), text.lastIndexOf('</testsuite')];
  if (start < 0) return null;
  const root = rootOf(end < 0 ? text.slice(start) : text.slice(start, text.indexOf('>', end) + 1));
  if (!root) return null;
  const cases = casesIn(root).filter(({ test }) => !childOf(test, 'skipped'));
  const failures = cases.flatMap(({ test, suite }) => {
    const faults = faultsOf(test);
    const [fault] = faults;
    if (!fault) return [];
    // pytest gives each red subtest a failure of its own.
    return suite === 'pytest' ? faults.map((one) => fromPytest(test, one)) : fromAnyRunner(test, fault);
  });
  return { passed: cases.filter(({ test }) => faultsOf(test).length === 0).length, failures };
};

const faultsOf = (test: XmlElement) => elementsOf(test).filter(({ name }) => name === 'failure' || name === 'error');

function casesIn(element: XmlElement): { test: XmlElement; suite: string | undefined }[] {
  return elementsOf(element).flatMap((child) =>
    child.name === 'testcase' ? { test: child, suite: element.attributes.name } : casesIn(child),
  );
}

function fromPytest({ attributes }: XmlElement, fault: XmlElement): Failure {
  const { name = '', classname = '', file = null } = attributes;
  const { message = '' } = fault.attributes;
  const frames = pythonFrames(fault.text);
  if (message === 'collection failure')
    return { name: file ?? name, file, kind: 'build', message: markedLines(fault.text), frames };
  const classes = classname.split('.').filter((part) => /^[A-Z]/.test(part));
  const kind = /^\d+ .*\nExpected/m.test(fault.text) ? 'assertion' : pythonKind(message);
  return { name: [...classes, name].join('::'), file, kind, message, frames };
}

function fromAnyRunner({ attributes }: XmlElement, fault: XmlElement): Failure {
  const { name: title = '', classname = '', file = null } = attributes;
  const { message = '', type = '' } = fault.attributes;
  const name =
    classname === '' || classname === 'test' || title.includes(classname) ? title : `${classname} > ${title}`;
  const frames = [...framesOf(fault.text), ...placesIn(fault.text, /\((\w+\.(?:java|kt|scala|groovy)):(\d+)\)/g)];
  // Gradle and the JavaScript runners report a crash as a failure too, but name what was thrown.
  const thrown = /^\s*([\w.$]*(?:Error|Exception))\b/.exec(`${/Error|Exception/.test(type) ? type : fault.text}`)?.[1];
  const said = message || failureFrom(name, file, fault.text).message;
  const isCrash =
    fault.name === 'error' ||
    /\bcause: (Type|Reference|Range|Syntax)?Error\b/.test(fault.text) ||
    (thrown !== undefined && !/Assert|Expectation|Comparison|^Error$/.test(thrown));
  return { name, file, kind: isCrash ? 'crash' : 'assertion', message: said, frames };
}
