# The generator knows bytes by one media type only.
content_type_overrides:
  application/x-ndjson: application/octet-stream
  image/png: application/octet-stream
