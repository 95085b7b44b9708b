# A trial run: nothing is changed, refused or warned about. What would have happened goes to the audit log.
# Remove maxMode once `plimsoll plan policy --installed-policy` exits 0.
failurePolicy: Ignore
policy:
  maxMode: audit
