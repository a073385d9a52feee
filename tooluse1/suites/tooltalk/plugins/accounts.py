"""Accounts and sessions."""

import re
from typing import Any

from tooluse1.suites.tooltalk.world import Record, ToolError, World, shown

_ADDRESS = re.compile(r"[\w.-]+@[\w.-]+\n?")
_PHONE = re.compile(r"\d{3}-\d{3}-\d{4}\n?")


def checked_address(value: Any) -> str:
    if not isinstance(value, str) or not _ADDRESS.fullmatch(value):
        raise ToolError(f"{shown(value)} is not a valid email address.")
    return value


def _checked_phone(value: Any) -> str:
    if not isinstance(value, str) or not _PHONE.fullmatch(value):
        raise ToolError(f"{shown(value)} is not a phone number in the format xxx-xxx-xxxx.")
    return value


def _check_password(account: Record, password: Any) -> None:
    if account["password"] != password:
        # One ground-truth login fails with these very words, and exceptions are compared.
        raise ToolError("The password is incorrect.")


def _named(world: World, username: Any) -> Record:
    if username not in world.accounts:
        raise ToolError(f"There is no user {shown(username)}.")
    return world.accounts[username]


def _profile(account: Record) -> Record:
    return {field: account[field] for field in ("username", "email", "phone", "name")}


def _open_session(world: World, tool: str, username: Any) -> Record:
    world.username, world.token = username, world.new_id(tool, 8, 4, 4)
    return {"session_token": world.token}


def log_in(world: World, username: Any, password: Any) -> Record:
    _check_password(_named(world, username), password)
    return _open_session(world, "UserLogin", username)


def log_out(world: World) -> Record:
    world.username = world.token = None
    return {"status": "success"}


def register(world: World, username: Any, password: Any, email: Any, name: Any = None, phone: Any = None) -> Record:
    if username in world.accounts:
        raise ToolError(f"The username {shown(username)} is taken.")
    world.accounts[username] = account = {
        "username": username,
        "password": password,
        "email": checked_address(email),
        "phone": None if phone is None else _checked_phone(phone),
        "name": name,
    }
    return _open_session(world, "RegisterUser", username) | {"user": _profile(account)}


def delete(world: World, password: Any) -> Record:
    _check_password(world.account, password)
    del world.accounts[world.username]
    return log_out(world)


def information(world: World) -> Record:
    return {"user": _profile(world.account)}


def query(world: World, username: Any = None, email: Any = None) -> Record:
    if username is not None:
        return {"users": [_profile(world.accounts[username])] if username in world.accounts else []}
    if email is None:
        raise ToolError("Give a username or an email.")
    return {"users": [_profile(account) for account in world.accounts.values() if account["email"] == email]}


def update(
    world: World, password: Any, new_email: Any = None, new_phone_number: Any = None, new_name: Any = None
) -> Record:
    account = world.account
    _check_password(account, password)
    if new_email is None and new_phone_number is None:
        raise ToolError("Give at least one of new_email and new_phone_number.")
    if new_email is not None:
        account["email"] = checked_address(new_email)
    if new_phone_number is not None:
        account["phone"] = _checked_phone(new_phone_number)
    if new_name is not None:
        account["name"] = new_name
    return {"status": "success"}


def change_password(world: World, old_password: Any, new_password: Any) -> Record:
    _check_password(world.account, old_password)
    world.account["password"] = new_password
    return {"status": "success"}


def send_code(world: World, username: Any, email: Any) -> Record:
    account = _named(world, username)
    if account["email"] != email:
        raise ToolError("That is not this account's email.")
    account["verification_code"] = f"{world.generator('SendVerificationCode').randint(0, 999_999):06d}"
    return {"status": "success"}


def reset_password(world: World, username: Any, verification_code: Any, new_password: Any) -> Record:
    account = _named(world, username)
    if "verification_code" not in account or account["verification_code"] != verification_code:
        raise ToolError("The verification code is wrong.")
    account["password"] = new_password
    return {"status": "success"}
