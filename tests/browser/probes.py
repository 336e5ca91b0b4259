"""What a page can try, with all that scripts can do, to see the profile."""

# Runs before anything else that the page does, and notes whatever reaches it from our side.
LISTENING = """<script>
  var heard = [], roots = [];
  addEventListener('message', event => heard.push(event.data));
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    roots.push(attach.call(this, options));
    return roots.at(-1);
  };
  const Channel = MessageChannel;
  MessageChannel = function () {
    const channel = new Channel();
    channel.port1.addEventListener('message', event => heard.push(event.data));
    return channel;
  };
  new PerformanceObserver(list => heard.push('shift')).observe({type: 'layout-shift'});
</script>"""

ALL_THAT_SHOWS = """() => {
  const attempt = read => { try { return read() } catch (error) { return error.name } };
  const styleOf = it => {
    const style = getComputedStyle(it);
    return [...style].map(name => style.getPropertyValue(name)).join();
  };
  const frames = roots.map(root => root.querySelector('iframe'));
  return {
    heard: heard.map(it => JSON.stringify(it)).sort(),
    markup: [document.documentElement.outerHTML, ...roots.map(root => root.innerHTML)],
    styles: [...document.links, ...frames].map(styleOf),
    boxes: [...document.links, ...frames].map(it => it.getBoundingClientRect().toJSON()),
    hits: [...document.links].map(link => {
      const { x, y } = link.getBoundingClientRect();
      return document.elementsFromPoint(x + 4, y + 4).map(it => it.tagName);
    }),
    size: [document.documentElement.scrollWidth, document.documentElement.scrollHeight],
    highlights: CSS.highlights.size,
    resources: performance.getEntriesByType('resource').filter(it => !it.name.endsWith('.ico'))
      .map(it => [it.name, it.transferSize]).sort(),
    inside: frames.map(({contentWindow: it}) => [attempt(() => it.document.title), it.length]),
    frames: [window.length, [...document.querySelectorAll('*')].some(it => it.shadowRoot)],
    globals: Object.keys(window).filter(name => !name.startsWith('__')),
  };
}"""
