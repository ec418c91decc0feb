"""Taxonomies and their history in Neo4j. No other package talks to it."""

from kgstore.store.commits import Commit
from kgstore.store.refs import Target
from kgstore.store.store import Store
from kgstore.store.views import RevisionView

__all__ = ["Commit", "RevisionView", "Store", "Target"]
