# Serves the page and the HTTP API from the archive that `make dist` builds.
#   make dist && docker build -t fovea . && docker run -e FOVEA_TOKEN -p 127.0.0.1:8470:8470 fovea
FROM debian:bookworm-slim AS unpacked
COPY dist/fovea-*-linux-*.tar.gz /archives/
RUN mkdir /opt/fovea && tar -xzf /archives/fovea-*-linux-"$(uname -m)".tar.gz -C /opt/fovea --strip-components=1

FROM debian:bookworm-slim
COPY --from=unpacked /opt/fovea /opt/fovea
RUN useradd --uid 10001 --create-home fovea
USER 10001
ENV PATH=/opt/fovea/bin:$PATH
EXPOSE 8470
ENTRYPOINT ["fovea"]
CMD ["serve", "--host", "0.0.0.0"]
