<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>Personal Search</ShortName>
  <Description>Several engines and your own reading, ranked by your profile</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image type="image/svg+xml">{{ base }}static/icon.svg</Image>
  <Url type="text/html" method="get" template="{{ base }}search?q={searchTerms}"/>
  <Url type="application/x-suggestions+json" method="get" template="{{ base }}api/suggest?q={searchTerms}{% if key %}&amp;key={{ key }}{% endif %}"/>
</OpenSearchDescription>
