FROM python:3.11-slim AS build
RUN python -m venv /opt/scapbot
# The locked packages first, so that a change to the source reuses their layer.
COPY requirements/runtime.txt /source/requirements/
RUN /opt/scapbot/bin/pip install --no-cache-dir --requirement /source/requirements/runtime.txt
COPY . /source
RUN /opt/scapbot/bin/pip install --no-cache-dir --constraint /source/requirements/runtime.txt /source \
    && /opt/scapbot/bin/pip uninstall --yes pip

FROM python:3.11-slim
RUN useradd --system --uid 999 --home-dir /data scapbot && install -d -o scapbot -m 700 /data /backups
COPY --from=build /opt/scapbot /opt/scapbot
# Without SCAPBOT_DATABASE_URL, the embedded database and its programs go into the volume too.
ENV PATH=/opt/scapbot/bin:$PATH SCAPBOT_HOME=/data/home XDG_CACHE_HOME=/data/cache
USER 999
WORKDIR /data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=8s --start-period=2m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080, timeout=7); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["scapbot"]
CMD ["serve", "--host", "0.0.0.0"]
