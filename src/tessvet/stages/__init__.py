"""One function a pipeline step: URIs and settings in, URI out, safe to run twice."""
