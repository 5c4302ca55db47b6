"""LCCM on FastAPI with no key and no audit, as a model is commonly served. For scale only."""
import math
import socket

import fastapi
import pydantic
import uvicorn

app = fastapi.FastAPI()


class Inputs(pydantic.BaseModel):
    years_quit: float = pydantic.Field(ge=0, le=100)
    vessel_count: int = pydantic.Field(ge=0, le=500)
    nodule_count: int = pydantic.Field(ge=1, le=500)


class Request(pydantic.BaseModel):
    subject: str = None
    inputs: Inputs


def result(inputs):
    logit = 1.053 - 0.178 * inputs.years_quit
    logit += 0.238 * inputs.vessel_count - 0.203 * inputs.nodule_count
    probability = 1 / (1 + math.exp(-logit))
    band = "likely-benign" if probability < 0.609 else "follow-up"
    return {"outputs": {"probability": probability}, "band": band}


@app.post("/v1/models/lccm/score")
async def score(request: Request):
    return {"subject": request.subject, **result(request.inputs)}


@app.post("/v1/models/lccm/batch")
async def batch(rows: list[Inputs]):
    return [result(inputs) for inputs in rows]


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
