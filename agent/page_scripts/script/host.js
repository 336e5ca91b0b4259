// The element that holds each of our frames, and the event by which the extension claims a page.

const HOST_TAG = "personal-searcher";
const CLAIM_EVENT = `${HOST_TAG}-claim`;
