"""The web page's server: the built-in chat for people, and the control actions for operators."""
