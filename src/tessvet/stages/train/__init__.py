"""From labelled data to a trained, evaluated and registered model."""
