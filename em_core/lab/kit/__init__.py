"""What two features share. No feature imports another."""
