"""SCIM 2.0, by which an identity provider keeps the brain's users and groups in step with its own."""
