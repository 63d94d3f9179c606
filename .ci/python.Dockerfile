# Stands in for the official Python image, on a machine that reaches no registry.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
COPY local /usr/local
