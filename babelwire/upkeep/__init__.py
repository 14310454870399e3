"""Keeping stored data whole: upgrades, backups and restores."""
