# docs/deployment.md says how to build and run this image.

ARG RUST_IMAGE=rust:1.95-slim-bookworm
ARG PYTHON_IMAGE=python:3.12-slim-bookworm

# Empty, unless `--build-context models=DIR` puts a folder in its place.
FROM scratch AS models

FROM ${PYTHON_IMAGE} AS onnxruntime
COPY deploy/image/onnxruntime.txt /
RUN python3 -m pip install --no-cache-dir --no-compile --no-deps --require-hashes \
        --only-binary :all: --python-version 3.12 --target /wheel -r /onnxruntime.txt

FROM ${RUST_IMAGE} AS build
ARG TARGETARCH
WORKDIR /source
COPY . .
# Dependencies stay compiled in the cache. Cargo goes by file times, which a checkout may set back.
RUN --mount=type=cache,id=facespan-${TARGETARCH},target=/cache,sharing=locked \
    touch src/lib.rs src/main.rs \
    && CARGO_HOME=/cache/home cargo build --release --locked --target-dir /cache/target \
    && install -D --strip /cache/target/release/facespan /image/usr/bin/facespan

# The binary holds the models' checksums, and downloads those that the folder lacks.
ARG HF_ENDPOINT
COPY --from=models / /models/
RUN /image/usr/bin/facespan models pull --models-dir /models >/pulled \
    && xargs -a /pulled install -D -m 644 -t /image/usr/share/facespan/models

COPY --from=onnxruntime /wheel/onnxruntime /onnxruntime
RUN sh deploy/image/assemble.sh

# No shell and no package manager: only what the server reads.
FROM scratch
COPY --from=build /image /
ENV PATH=/usr/bin \
    TMPDIR=/data \
    FACESPAN_LISTEN=0.0.0.0:8080 \
    FACESPAN_DATA_DIR=/data \
    FACESPAN_MODELS_DIR=/usr/share/facespan/models \
    ORT_DISABLE_TELEMETRY=1
USER 65532:65532
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=2m CMD ["facespan", "healthcheck"]
ENTRYPOINT ["facespan"]
CMD ["serve"]
