const CLOSING = /\b((?:clos|fix|resolv|reopen)\w*:?\s+)(?=(?:[\w./-]*[#!]|GH-|\S+\/(?:issues|pulls?)\/)\d)/gi;

/** A forge closes an issue for "fixes #12", and not for "fixes issue #12". */
export function withoutClosings(text: string): string {
  return text.replace(CLOSING, '$1issue ');
}
