"""What is worth asking next. Consult and What matters share it."""
