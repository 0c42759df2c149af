"""Play one episode with a model behind any OpenAI-compatible endpoint."""

import argparse
import json
import os
from typing import Any

from openai import OpenAI
from openreward import OpenReward, sanitize_tool_schema
from openreward.api.environments.client import Session
from openreward.api.errors import ToolCallError


def play(session: Session, client: OpenAI, model: str, turns: int) -> float:
    """Returns the sum of the rewards, which on `train` is the score of the last scored build."""
    tools: list[Any] = [
        {
            "type": "function",
            "function": {
                "name": tool.name,
                "description": tool.description,
                "parameters": sanitize_tool_schema(
                    tool.input_schema or {"type": "object"}, "openai"
                ),
            },
        }
        for tool in session.list_tools()
    ]
    messages: list[Any] = [{"role": "user", "content": text(session.get_prompt())}]
    total = 0.0
    for _ in range(turns):
        response = client.chat.completions.create(model=model, messages=messages, tools=tools)
        message = response.choices[0].message.to_dict()
        messages.append(message)
        if not messages[-1].get("tool_calls"):
            break
        for call in messages[-1]["tool_calls"]:
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            try:
                output = session.call_tool(name, json.loads(arguments or "{}"))
            except (json.JSONDecodeError, ToolCallError) as mistake:
                reply = f"Bad tool call: {mistake}"
            else:
                reply = text(output.blocks)
                if output.reward is not None:
                    total += output.reward
                    print(f"{name}: {output.reward:+g}", flush=True)
                if output.finished:
                    return total
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": reply})
    return total


def text(blocks: list[Any]) -> str:
    return "\n".join(block.text for block in blocks if block.type == "text")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environment", help="such as sqliterust")
    parser.add_argument("--model", required=True)
    parser.add_argument("--model-url", required=True, help="such as http://127.0.0.1:8000/v1")
    parser.add_argument("--url", default="http://127.0.0.1:8080", help="the environment's server")
    parser.add_argument("--turns", type=int, default=100, help="the most replies from the model")
    args = parser.parse_args()
    # The client insists on a key, even for an endpoint that checks none.
    client = OpenAI(base_url=args.model_url, api_key=os.environ.get("OPENAI_API_KEY") or "none")
    with OpenReward() as openreward:
        # Without base_url, this would go to the hosted service.
        environment = openreward.environments.get(args.environment, base_url=args.url)
        with environment.session(split="train", index=0) as session:
            print(f"Score: {play(session, client, args.model, args.turns):g}")


if __name__ == "__main__":
    main()
