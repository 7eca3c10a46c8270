const GOOD = '(?:(?:all|very|really) )?(?:good|great|fine|nice|perfect|excellent|awesome|neat|cool|better)';
const PRAISE = [
  `(?:(?:this|that|it|all|everything) )?(?:looks?|seems?|looking) ${GOOD}(?: to me)?(?: now)?`,
  '(?:good|ready|ok) to (?:go|merge|ship)',
  `${GOOD}(?: (?:work|job|catch|one|stuff))?`,
  '(?:many )?(?:thanks|thank you)(?: a lot| (?:so|very) much)?(?: for (?:this|that|the (?:quick )?(?:fix|change|update|work)(?:e?s)?))?',
  'lgtm(?: now)?|sgtm|thx|approved|approving|ship it|shipit|merging(?: now)?|(?:well|nicely) done|works for me|no (?:comments|objections)',
];
const PHRASE = new RegExp(`\\b(?:${PRAISE.join('|')})\\b`, 'g');
const CHEER = /[👍👌👏🙏🙌🎉🚀🚢✅💯❤]|:(?:\+1|thumbsup|tada|rocket|shipit|heart|white_check_mark):|\+1\b/gu;
const FILLER = /@[\w-]+|\p{Emoji_Modifier}|\ufe0f|[\s.,;:!*_)–—-]/gu;

/** Whether a comment only approves or thanks. A single other word may be a request, and then Lucy reads it. */
export function isOnlyPraise(body: string): boolean {
  const said = body.toLowerCase();
  const rest = said.replace(CHEER, ' ').replace(PHRASE, ' ');
  return rest !== said && rest.replace(FILLER, '') === '';
}
