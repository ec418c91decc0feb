"""Proposers that ask a chat model."""
