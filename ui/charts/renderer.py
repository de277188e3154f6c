"""A program that draws charts: `python renderer.py svg|png`. images.py runs it.

Each line in is a Vega-Lite spec, and each line out is its picture in Base64.
"""

import base64
import sys

import vl_convert


def _picture(spec: str, kind: str) -> bytes:
    if kind == "png":
        return vl_convert.vegalite_to_png(spec, scale=2, allowed_base_urls=[])
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()


if __name__ == "__main__":
    for line in sys.stdin:
        print(base64.b64encode(_picture(line, sys.argv[1])).decode(), flush=True)
