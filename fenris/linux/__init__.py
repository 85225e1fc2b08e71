"""What Linux says of its disks and mounts."""
