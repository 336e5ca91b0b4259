// Notes the few facts of a response that the privacy rules need. A cookie's value is never kept.

import { remembered } from "./memory.js";

const MOST_KINDS = 40; // Of different headers, for one site.
const MOST_PENDING = 1000;

const documents = remembered("documents", 100);
const sites = remembered("sites", 200);
const pending = new Map();

const hostOf = (url) => URL.parse(url)?.hostname;
const pageOf = (url) => url.split("#")[0];

function header(headers, wanted) {
  const named = (headers ?? []).filter(({ name }) => name.toLowerCase() === wanted);
  return named.map(({ value }) => value).join(", ");
}

function sent({ requestId, requestHeaders }) {
  pending.set(requestId, {
    has_cookie: Boolean(header(requestHeaders, "cookie")),
    has_authorization: Boolean(header(requestHeaders, "authorization")),
    isSameSite: header(requestHeaders, "sec-fetch-site").startsWith("same-"),
  });
  if (pending.size > MOST_PENDING) pending.delete(pending.keys().next().value);
}

function answered(details) {
  const { requestId, url, type, method, statusCode, responseHeaders, tabId } = details;
  // Unless it was seen to go without, a request may have had a cookie.
  const { isSameSite, ...credentials } = pending.get(requestId) ?? { has_cookie: true };
  pending.delete(requestId);
  const headers = {
    ...credentials,
    cache_control: header(responseHeaders, "cache-control").replace(/\d+/g, "0"),
    // A 304 has no type.
    content_type: header(responseHeaders, "content-type").split(";")[0] || (statusCode === 304 ? "text/html" : ""),
  };
  // A site's service worker fetches its documents outside any tab.
  const isDocument = type === "main_frame" || (tabId < 0 && headers.content_type === "text/html");
  if (isDocument) {
    const robots = header(responseHeaders, "x-robots-tag");
    documents.change(pageOf(url), () => ({ method, statusCode, headers: { ...headers, robots } }));
  }
  const host = hostOf(isDocument ? url : (details.initiator ?? details.originUrl));
  const isOwn = isSameSite || host === hostOf(url);
  if (isOwn && (headers.has_cookie || headers.has_authorization)) {
    const kind = JSON.stringify(headers);
    sites.change(host, (kinds = []) => [...new Set([...kinds, kind])].slice(-MOST_KINDS));
  }
}

// How the document at this address was last fetched, if that was seen.
export function documentAt(url) {
  return documents.get(pageOf(url));
}

// The different headers with which the site answered requests that carried credentials.
export async function headersOfSite(url) {
  return ((await sites.get(hostOf(url))) ?? []).map((kind) => JSON.parse(kind));
}

const filter = { urls: ["http://*/*", "https://*/*"], types: ["main_frame", "xmlhttprequest"] };
const { onSendHeaders, onResponseStarted, OnSendHeadersOptions } = chrome.webRequest;
// Chromium hides the cookie without this option, which Firefox does not have.
const options = ["requestHeaders", OnSendHeadersOptions.EXTRA_HEADERS].filter(Boolean);
onSendHeaders.addListener(sent, filter, options);
onResponseStarted.addListener(answered, filter, ["responseHeaders"]);
