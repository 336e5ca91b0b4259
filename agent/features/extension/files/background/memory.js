// What outlasts the background, which the browser stops whenever it is idle. It is never on disk.

// A map of at most `most` entries, which drops those that were set longest ago.
export function remembered(name, most) {
  const loading = chrome.storage.session.get(name).then((kept) => new Map(kept[name]));
  return {
    get: async (key) => (await loading).get(key),
    all: async () => [...(await loading)],
    async change(key, changed) {
      const entries = await loading;
      const value = changed(entries.get(key));
      if (JSON.stringify(value) === JSON.stringify(entries.get(key))) return;
      entries.delete(key);
      entries.set(key, value);
      if (entries.size > most) entries.delete(entries.keys().next().value);
      chrome.storage.session.set({ [name]: [...entries] });
    },
  };
}
