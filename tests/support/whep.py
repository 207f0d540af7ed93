"""A real WHEP server on loopback, whose picture shows the time at which it was made."""

import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np

from tests.support.broker import wait_until
from tests.support.ports import free_port

MEDIAMTX = shutil.which("mediamtx") or shutil.which(
    "mediamtx", path=Path(__file__).parents[2] / ".venv/mediamtx/bin"
)
BITS, WIDTH, HEIGHT, RATE = 20, 640, 360, 25
# Resolves to the age of the next frame when it is shown, in milliseconds.
FRAME_AGE = f"""(video) => new Promise((resolve) => video.requestVideoFrameCallback((_, shown) => {{
  const pen = new OffscreenCanvas({BITS}, 1).getContext("2d");
  pen.imageSmoothingEnabled = false;
  pen.drawImage(video, 0, 0, {BITS}, 1);
  const pixels = pen.getImageData(0, 0, {BITS}, 1).data.filter((_, at) => at % 4 === 0);
  const made = pixels.reduce((time, pixel, bit) => time + (pixel > 128) * 2 ** bit, 0);
  resolve((Date.now() + shown.expectedDisplayTime - performance.now() - made) % 2 ** {BITS});
}}))"""


def _film(camera):
    with suppress(OSError, ValueError):
        while True:
            time.sleep(1 / RATE - time.time() % (1 / RATE))
            bits = (int(time.time() * 1000) >> np.arange(BITS) & 1).astype(np.uint8) * 255
            camera.stdin.write(np.repeat(bits, WIDTH // BITS).tobytes() * HEIGHT)


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def whep_stream(folder):
    """Yields the stream's URL, and its encoder."""
    rtsp, web, media = (free_port() for _ in range(3))
    (folder / "mediamtx.yml").write_text(
        f"""
        logLevel: error
        rtspAddress: 127.0.0.1:{rtsp}
        rtspTransports: [tcp]
        webrtcAddress: 127.0.0.1:{web}
        webrtcLocalUDPAddress: 127.0.0.1:{media}
        webrtcIPsFromInterfaces: false
        webrtcAdditionalHosts: [127.0.0.1]
        rtmp: false
        hls: false
        srt: false
        paths:
          table:
        """
    )
    encode = (
        f"ffmpeg -v error -f rawvideo -pix_fmt gray -s {WIDTH}x{HEIGHT} -r {RATE} -probesize 32 "
        f"-i - -c:v libx264 -preset ultrafast -tune zerolatency -pix_fmt yuv420p -g {RATE} "
        f"-f rtsp -rtsp_transport tcp rtsp://127.0.0.1:{rtsp}/table"
    )
    with ExitStack() as stack:
        server = stack.enter_context(subprocess.Popen([MEDIAMTX], cwd=folder))
        stack.callback(server.kill)
        wait_until(lambda: _listens(rtsp) and _listens(web))
        camera = stack.enter_context(subprocess.Popen(encode.split(), 0, stdin=subprocess.PIPE))
        stack.callback(camera.kill)
        threading.Thread(target=_film, args=[camera], daemon=True).start()
        yield f"http://127.0.0.1:{web}/table/whep", camera
