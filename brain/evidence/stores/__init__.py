"""The places where files live, one module each."""
