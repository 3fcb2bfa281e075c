"""Carrying out work orders: their records, and the phases that are code."""
