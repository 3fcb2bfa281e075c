"""What the Security Auditor looks for. Each scanner is a function of one file."""
