"""From the members' entities to one answer."""
