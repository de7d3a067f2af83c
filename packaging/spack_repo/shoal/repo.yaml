repo:
  namespace: shoal
  api: v2.0
