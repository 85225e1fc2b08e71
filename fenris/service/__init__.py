"""The systemd timer that syncs while no monitor is open."""
