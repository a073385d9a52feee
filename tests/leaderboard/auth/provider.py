"""A loopback OpenID provider, and the Hub page that frames a Space."""

import base64
import hashlib
import secrets
import time
from html import escape
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import ECKey

from tests.support.hub import Reply
from tests.support.hub.server import Server

CLIENT_ID, CLIENT_SECRET = "the-space", "the-secret-of-the-space"


class Provider(Server):
    """Signs in `user` at once. `claims` overrides those of the ID token, and `signing_key` its signature."""

    def __init__(self):
        super().__init__()
        # Another site than 127.0.0.1, as the Hub is for a Space.
        self.url = self.url.replace("127.0.0.1", "localhost")
        self.user, self.claims, self.issued, self._grants = "ann", {}, [], {}
        self.signing_key = key = ECKey.generate_key("P-256", {"kid": "1"})
        metadata = {"issuer": self.url, "id_token_signing_alg_values_supported": ["ES256"]}
        metadata |= {name: f"{self.url}/{name}" for name in ("authorization_endpoint", "token_endpoint", "jwks_uri")}
        self.route("GET", "/.well-known/openid-configuration", lambda call: Reply(200, metadata))
        self.route("GET", "/jwks_uri", lambda call: Reply(200, {"keys": [key.as_dict(private=False)]}))
        self.route("GET", "/authorization_endpoint", self._authorize)
        self.route("POST", "/token_endpoint", self._exchange)
        self.route("GET", "/frame", self._frame)

    def environment(self, host):
        oauth = {"OAUTH_CLIENT_ID": CLIENT_ID, "OAUTH_CLIENT_SECRET": CLIENT_SECRET, "OPENID_PROVIDER_URL": self.url}
        return {"SPACE_ID": "org/board", "SPACE_HOST": host, "GRADIO_SERVER_NAME": "127.0.0.1", **oauth}

    def _authorize(self, call):
        self._grants[code := secrets.token_hex(8)] = call.query
        answer = {"code": code} if self.user else {"error": "access_denied"}
        target = f"{call.query['redirect_uri']}?{urlencode(answer | {'state': call.query['state']})}"
        # This header, which a sign-in page may well send, cuts a new tab off from the frame that opened it.
        return Reply(302, b"", {"Location": target, "Cross-Origin-Opener-Policy": "same-origin"})

    def _exchange(self, call):
        form = dict(parse_qsl(call.body.decode()))
        grant = self._grants.pop(form["code"], {})
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=").decode()
        client = "Basic " + base64.b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        if (call.token, grant.get("code_challenge"), grant.get("redirect_uri")) != (
            client,
            proof,
            form["redirect_uri"],
        ):
            return Reply(400, {"error": "invalid_grant"})
        now = int(time.time())
        claims = {"iss": self.url, "aud": CLIENT_ID, "sub": "1", "iat": now, "exp": now + 600, "nonce": grant["nonce"]}
        claims |= {"preferred_username": self.user} | self.claims
        tokens = {"access_token": f"hf_oauth_{secrets.token_hex(16)}"}
        tokens["id_token"] = jwt.encode({"alg": "ES256", "kid": "1"}, claims, self.signing_key)
        self.issued += tokens.values()
        return Reply(200, tokens | {"token_type": "bearer", "expires_in": 600})

    def _frame(self, call):
        sandbox = "allow-forms allow-popups allow-popups-to-escape-sandbox allow-same-origin allow-scripts"
        frame = f'<iframe src="{escape(call.query["src"])}" sandbox="{sandbox}" width="1200" height="700"></iframe>'
        return Reply(200, frame.encode(), {"Content-Type": "text/html"})
