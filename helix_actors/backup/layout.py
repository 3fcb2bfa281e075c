"""What is in an archive: a gzipped tar file with these members, in this order."""

from helix_actors.store.dump import Contents

FORMAT = 2

MANIFEST = "manifest.json"
CONFIG = "helix.toml"
TABLES = "tables"
CONVERSATIONS = "conversations"
WORKSPACES = "workspaces"
TREES = (CONVERSATIONS, WORKSPACES)
"""Each is named as in the home. Format 1 has no workspaces."""

# GNU tar's headers for a file with holes, of which only the stretches with data are stored.
SPARSE_SIZE, SPARSE_COUNT, SPARSE_MAP = "GNU.sparse.size", "GNU.sparse.numblocks", "GNU.sparse.map"


class Manifest(Contents, frozen=True):
    format: int
