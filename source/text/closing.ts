const CLOSING = /\b((?:clos|fix|resolv|reopen)\w*:?\s+)(?=(?:[\w./-]*[#!]|GH-|\S+\/(?:issues|pulls?)\/)\d)/gi;

/** A forge closes an issue for "fixes #12", and not for "fixes issue #12". */
export function withoutClosings(text: string): string {
  return text.replace(CLOSING, '$1issue ');
}

export const ZERO_WIDTH_SPACE = '\u200b';
export const MENTION = /(?<![a-z\d])@(?=\w)/gi;

/** A forge notifies whoever a commit message mentions. This reads the same, and notifies nobody. */
export function withoutMentions(text: string): string {
  return text.replace(MENTION, `@${ZERO_WIDTH_SPACE}`);
}
