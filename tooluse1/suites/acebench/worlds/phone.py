"""The phone: its settings, messages and reminders."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from tooluse1.suites.acebench.worlds.app import ApiError, App, Device, Record, Say


class BaseApi(App):
    def _state(self) -> Record:
        return asdict(self._device)

    def turn_on_wifi(self, say: Say, /) -> Record:
        self._device.wifi = True
        return say.ok(0)

    def login_device(self, say: Say, /) -> Record:
        self._device.logged_in = True
        return say.ok(0)


class MessageApi(App):
    saved = ("inbox",)

    def __init__(self, literals: Mapping[str, Any], device: Device, lang: str) -> None:
        super().__init__(literals, device, lang)
        self.inbox = self._start_by_id("inbox")
        self._ids = {name: user["user_id"] for name, user in self._start("user_list").items()}
        self._capacity = self._start("max_capacity")
        self._last_id = self._start("message_id_counter")

    def send_message(self, say: Say, /, sender_name: Any, receiver_name: Any, message: Any) -> Record:
        if not self._device.logged_in:
            return say.no(0)
        if not self._device.wifi:
            return say.no(1)
        if len(self.inbox) >= self._capacity:
            return say.no(2)
        if sender_name not in self._ids or receiver_name not in self._ids:
            return say.no(3)
        self._last_id += 1
        self.inbox[self._last_id] = {
            "sender_id": self._ids[sender_name],
            "receiver_id": self._ids[receiver_name],
            "message": message,
        }
        return say.ok(4, receiver_name)

    def delete_message(self, say: Say, /, message_id: Any) -> Record:
        if not self._device.logged_in:
            return say.no(0)
        if message_id not in self.inbox:
            return say.no(1)
        del self.inbox[message_id]
        return say.ok(2, message_id)

    def view_messages_between_users(self, say: Say, /, sender_name: Any, receiver_name: Any) -> Record:
        if not self._device.logged_in:
            return say.no(0)
        if sender_name not in self._ids:
            return say.no(1)
        if receiver_name not in self._ids:
            return say.no(2)
        messages = [
            {"id": key, "sender": sender_name, "receiver": receiver_name, "message": entry["message"]}
            for key, entry in self.inbox.items()
            if (entry["sender_id"], entry["receiver_id"]) == (self._ids[sender_name], self._ids[receiver_name])
        ]
        return say.found(3, messages=messages)

    def search_messages(self, say: Say, /, user_name: Any, keyword: Any) -> Record:
        if user_name not in self._ids:
            return say.no(0)
        messages = [
            {"id": key} | {field: entry[field] for field in ("sender_id", "receiver_id", "message")}
            for key, entry in self.inbox.items()
            if self._ids[user_name] in (entry["sender_id"], entry["receiver_id"])
            and keyword.lower() in entry["message"].lower()
        ]
        return say.found(1, messages=messages)

    def get_all_message_times_with_ids(self, say: Say, /) -> Mapping[Any, Any]:
        return self._dates() if self._device.logged_in else say.no(0)

    def get_latest_message_id(self, say: Say, /) -> Record:
        return self._by_date(say, max)

    def get_earliest_message_id(self, say: Say, /) -> Record:
        return self._by_date(say, min)

    def _dates(self) -> dict[int, str]:
        # A sent message has no time, so this raises after any send, as upstream does.
        return {key: entry["time"] for key, entry in self.inbox.items()}

    def _by_date(self, say: Say, choose: Callable[..., int]) -> Record:
        if not self._device.logged_in:
            return say.no(0)
        if not self.inbox:
            return say.no(1)
        dates = self._dates()
        key = choose(dates, key=dates.get)
        return say.ok(2, key) | {"message_id": key}


class ReminderApi(App):
    saved = ("reminder_list",)

    def __init__(self, literals: Mapping[str, Any], device: Device, lang: str) -> None:
        super().__init__(literals, device, lang)
        self.reminder_list = self._start_by_id("reminder_list")
        self._capacity = self._start("max_capacity")
        self._last_id = self._start("reminder_id_counter")

    def view_reminder_by_title(self, say: Say, /, title: Any) -> Record:
        if not self._device.logged_in:
            return say.no(0)
        reminder = next((entry for entry in self.reminder_list.values() if entry["title"] == title), None)
        return {"status": True, "reminder": reminder} if reminder else say.no(1, title)

    def add_reminder(self, say: Say, /, title: Any, description: Any, time: Any) -> Record:
        if not self._device.logged_in:
            return say.no(0)
        if len(self.reminder_list) >= self._capacity:
            return say.no(1)
        self._last_id += 1
        self.reminder_list[self._last_id] = {
            "reminder_id": self._last_id,
            "title": title,
            "description": description,
            "time": time,
            "notified": False,
        }
        return say.ok(2, title)

    def delete_reminder(self, say: Say, /, reminder_id: Any) -> Record:
        if not self._device.logged_in:
            return say.no(0)
        if reminder_id not in self.reminder_list:
            return say.no(1)
        del self.reminder_list[reminder_id]
        return say.ok(2, reminder_id)

    def view_all_reminders(self, say: Say, /) -> Record:
        fields = ("title", "description", "time", "notified")
        return say.found(0, reminders=[{key: entry[key] for key in fields} for entry in self.reminder_list.values()])

    # Only the Chinese world has the last two: the English pack has no texts for them.

    def mark_as_notified(self, say: Say, /, reminder_id: Any) -> Record:
        if reminder_id not in self.reminder_list:
            return say.no(0)
        self.reminder_list[reminder_id]["notified"] = True
        return say.ok(1, reminder_id)

    def search_reminders(self, say: Say, /, keyword: Any) -> Record:
        for entry in self.reminder_list.values():
            if keyword.lower() in entry["title"].lower() or keyword.lower() in entry["description"].lower():
                raise ApiError("search_reminders cannot show the reminders that it found")
        return say.no(0)
