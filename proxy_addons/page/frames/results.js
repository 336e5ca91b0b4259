// The results of a search engine, ranked.
