"""A sentence-transformers model behind an OpenAI-compatible /v1/embeddings, on loopback, for benchmarks/recall.py.

Run it in an environment of its own that has sentence-transformers, which ScapBot does not depend on.
"""

import argparse
import base64
import json
import sqlite3
from http.server import BaseHTTPRequestHandler, HTTPServer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    parser.add_argument("--port", type=int, default=8089)
    parser.add_argument("--cache", default=":memory:", help="an SQLite file that keeps vectors between runs")
    options = parser.parse_args()

    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    model = SentenceTransformer(options.model, device="cpu")
    cache = sqlite3.connect(options.cache)
    cache.execute("CREATE TABLE IF NOT EXISTS vectors (model, text, vector, PRIMARY KEY (model, text))")

    def cached(text: str) -> bytes | None:
        row = cache.execute("SELECT vector FROM vectors WHERE model = ? AND text = ?", (options.model, text)).fetchone()
        return row[0] if row else None

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            if new := [text for text in set(texts) if cached(text) is None]:
                rows = [(options.model, text, v.tobytes()) for text, v in zip(new, model.encode(new), strict=True)]
                with cache:
                    cache.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)
            encoded = (base64.b64encode(cached(text) or b"").decode() for text in texts)
            body = json.dumps({"data": [{"index": n, "embedding": vector} for n, vector in enumerate(encoded)]})
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body.encode())

        def log_message(self, *_: object) -> None:
            """Thousands of requests would bury the address."""

    print(f"Serving http://127.0.0.1:{options.port}/v1", flush=True)
    HTTPServer(("127.0.0.1", options.port), Handler).serve_forever()


if __name__ == "__main__":
    main()
