"""A council: what can happen (`events`), what follows (`state`), and what may (`rules`)."""
