"""The daemon's side of the Mattermost plugin. The plugin itself is in `webapp/`."""

BUNDLE_FILE = "helix-plugin.tar.gz"
