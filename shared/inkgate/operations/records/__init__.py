"""Reading the record: outcomes, the audit trail, and evidence for a dispute."""
