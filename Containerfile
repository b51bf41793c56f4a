FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.lock "/source[cluster]" \
    && rm -r /source && useradd --create-home enseigne && install --directory --owner enseigne /data
USER enseigne
ENV ENSEIGNE_WORKSPACE=/data/workspace ENSEIGNE_CACHE_DIR=/data/cache
VOLUME /data
ENTRYPOINT ["enseigne"]
