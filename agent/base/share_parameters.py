"""Query parameters that say how a link was shared or found, and do not change its page.

A wrong entry would make two pages one, so a name that could mean anything is listed only with its
site or its value. `core/variants.py` recognises the rest by the page's text.
"""

import re

_ANYWHERE = re.compile(
    r"rdt|share_?(id|source|medium|from|app_id|link_id|session_id|plat|tag)|sr_share|smid|smtyp"
    r"|cmpid|ocid|ncid|mbid|intcmp|xtor|wt[._]z?mc(_id)?|echobox"
    r"|at_(medium|campaign\w*|format|link_\w+|ptr_name|bbc_team|custom\d)"
    r"|ns_(campaign|mchannel|source|linkname|fee)|ref_(source|campaign)|itm_(source|medium|campaign)"
    r"|trk(info|email)?|lipi|mibextid|sfnsn|xmt|_branch_(match_id|referrer)|is_from_webapp"
    r"|sender_device|vd_source|spm_id_from|triedredirect|p[df]_rd_\w+|(ir|rb_)clickid|ysclid|epik"
    r"|li_fat_id|sc_cid|_openstat|_bhlid",
    re.IGNORECASE,
)
_REFERRAL = re.compile(
    r"(ref|referr?er|source|src|via|from|feature|share)="
    r"(share\w*|social|rss\S*|newsletter|twitter|facebook|linkedin|reddit|whatsapp|telegram"
    r"|mastodon|bluesky|hn|hackernews|producthunt)",
    re.IGNORECASE,
)
_BY_SITE = {
    re.compile(rf"(.*\.)?({hosts})"): frozenset(names.split())
    for hosts, names in {
        r"x\.com|twitter\.com": "s t",
        r"youtube\.com|youtu\.be": "feature t pp ab_channel app",
        r"reddit\.com": "ref chainedposts",
        r"linkedin\.com": "rcm refid trackingid originalsubdomain",
        r"medium\.com": "source",
        r"substack\.com": "r showwelcomeonshare",
        r"stack(overflow|exchange)\.com|superuser\.com|serverfault\.com": "r rq lq noredirect",
        r"theguardian\.com": "cmp",
        r"wikipedia\.org": "wprov",
        r"amazon\.(com?\.)?[a-z]{2,3}": "ref ref_ tag linkcode linkid psc qid sr",
    }.items()
}


def is_share_parameter(host: str, field: str) -> bool:
    """Whether this `name=value` can be dropped from an address on this host.

    >>> is_share_parameter("x.com", "t=9"), is_share_parameter("forum.example", "t=9")
    (True, False)
    """
    name = field.partition("=")[0].lower()
    return bool(_ANYWHERE.fullmatch(name) or _REFERRAL.fullmatch(field)) or any(
        name in names and hosts.fullmatch(host) for hosts, names in _BY_SITE.items()
    )
