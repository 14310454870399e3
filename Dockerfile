FROM python:3.11-slim

RUN pip install --no-cache-dir uv
ENV UV_SYSTEM_PYTHON=1 UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1

# Dependencies first, so that a change to the source does not install them again.
WORKDIR /src
COPY pyproject.toml constraints.txt ./
RUN uv pip install --requirements pyproject.toml --constraints constraints.txt
COPY . .
RUN uv pip install --no-deps .

# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --create-home --uid 1000 babelwire && install -d -o babelwire -g babelwire /data /data/models /cache
ENV BABELWIRE_HOME=/data BABELWIRE_CACHE=/cache/babelwire HF_HOME=/cache/huggingface PYTHONUNBUFFERED=1
USER 1000
WORKDIR /data

ENTRYPOINT ["babelwire"]
CMD ["--help"]
