"""Which atoms and rule instances exist. No number plays a part."""
