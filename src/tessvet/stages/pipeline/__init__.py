"""What the pipelines' components call: the forms, the steps as a pod runs them, and what the UI shows."""
