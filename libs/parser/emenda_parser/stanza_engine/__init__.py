"""The stanza engine: Stanza's own networks and training code, behind `Model`."""
