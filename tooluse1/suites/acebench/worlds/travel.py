"""The airline. Its oddities, such as a cancelled booking that can be refunded again, are upstream's."""

from collections.abc import Mapping
from typing import Any

from tooluse1.suites.acebench.worlds.app import ApiError, App, Device, Record, Say

FREE_BAGS = {"regular": (1, 2), "silver": (2, 3), "gold": (3, 3)}
"""By membership: in economy, and in business."""
BAG_FEE = 50


class Travel(App):
    saved = ("users", "reservations")

    def __init__(self, literals: Mapping[str, Any], device: Device, lang: str) -> None:
        super().__init__(literals, device, lang)
        self.users = self._start("users")
        self.reservations = self._start("reservations")
        self._flights = self._start("flights")
        self._cabins = self._start("get_baggage_allowance()")

    def get_flight_details(self, say: Say, /, origin: Any = None, destination: Any = None) -> list[Record] | str:
        return [
            flight
            for flight in self._flights
            if (not origin or flight["origin"] == origin) and (not destination or flight["destination"] == destination)
        ] or say(0)

    def get_user_details(self, say: Say, /, user_id: Any, password: Any) -> Record:
        if user := self._signed_in(user_id, password):
            return {key: value for key, value in user.items() if key != "password"}
        return {"status": "error", "message": say(0)}

    def get_reservation_details(
        self, say: Say, /, reservation_id: Any = None, user_id: Any = None
    ) -> list[Record] | Record:
        key, wanted = ("reservation_id", reservation_id) if reservation_id else ("user_id", user_id)
        if not wanted:
            return {"status": "error", "message": say(0)}
        return [
            booking | {"flight_info": self._flight(booking["flight_no"])}
            for booking in self.reservations
            if booking[key] == wanted
        ]

    def find_transfer_flights(
        self, say: Say, /, origin_city: Any, transfer_city: Any, destination_city: Any
    ) -> list[Record] | str:
        return [
            {"first_leg": first, "second_leg": second}
            for first in self._flights
            if _route(first) == (origin_city, transfer_city)
            for second in self._flights
            if _route(second) == (transfer_city, destination_city) and first["arrival_time"] < second["depart_time"]
        ] or say(0)

    def reserve_flight(
        self,
        say: Say,
        /,
        user_id: Any,
        password: Any,
        flight_no: Any,
        cabin: Any,
        payment_method: Any,
        baggage_count: Any,
    ) -> str:
        user, flight = self._signed_in(user_id, password), self._flight(flight_no)
        if not user or not flight or cabin not in self._cabins:
            raise ApiError("reserve_flight needs a valid user, password, flight and cabin")
        cost = self._fare(flight, cabin) + self._bag_fee(user, cabin, baggage_count)
        if payment_method not in ("cash", "bank"):
            return say(2)
        if not _charge(user, payment_method, cost):
            return say(3 if payment_method == "cash" else 4)
        flight["seats_available"] -= 1
        booking = {
            "reservation_id": f"res_{len(self.reservations) + 1}",
            "user_id": user_id,
            "flight_no": flight_no,
            "payment_method": payment_method,
            "cabin": cabin,
            "baggage": baggage_count,
        }
        self.reservations.append(booking)
        return say(5, booking["reservation_id"], cost)

    def modify_flight(
        self,
        say: Say,
        /,
        user_id: Any,
        reservation_id: Any,
        new_flight_no: Any = None,
        new_cabin: Any = None,
        add_baggage: Any = 0,
        new_payment_method: Any = None,
    ) -> str:
        if not (booking := self._booking(user_id, reservation_id)):
            return say(0)
        if not (flight := self._flight(booking["flight_no"])):
            return say(1)
        user, method = self.users[user_id], new_payment_method or booking["payment_method"]
        notes = []
        if new_flight_no and new_flight_no != booking["flight_no"]:
            other = self._flight(new_flight_no)
            if not other or _route(other) != _route(flight):
                return say(4)
            booking["flight_no"] = new_flight_no
            notes.append(say(3))
        if new_cabin and new_cabin != booking["cabin"]:
            difference = self._fare(flight, new_cabin) - self._fare(flight, booking["cabin"])
            booking["cabin"] = new_cabin
            paid = _charge(user, method, difference)
            if difference > 0:
                notes.append(say(5, difference) if paid else say(6))
            elif difference < 0:
                notes.append(say(7, -difference))
        if add_baggage > 0:
            bags = booking["baggage"] + add_baggage
            if fee := self._bag_fee(user, booking["cabin"], bags):
                notes.append(say(8, fee) if _charge(user, method, fee) else say(9))
            booking["baggage"] = bags
        return " ".join(notes) or say(10)

    def cancel_reservation(self, say: Say, /, user_id: Any, reservation_id: Any, reason: Any) -> str:
        if user_id not in self.users:
            return say(0)
        if not (booking := self._booking(user_id, reservation_id)):
            return say(1)
        if not (flight := self._flight(booking["flight_no"])):
            return say(2)
        # The world's clock stands over a day before every flight, so there is never a fee.
        refund = flight["economy_price" if booking["cabin"] == self._cabins[0] else "business_price"]
        self.users[user_id]["cash_balance"] += refund
        return say(6 if reason == say(5) else 7, refund)

    def _signed_in(self, user_id: Any, password: Any) -> Record | None:
        user = self.users.get(user_id)
        return user if user and user["password"] == password else None

    def _flight(self, number: Any) -> Record | None:
        return next((flight for flight in self._flights if flight["flight_no"] == number), None)

    def _booking(self, user_id: Any, reservation_id: Any) -> Record | None:
        wanted = (user_id, reservation_id)
        return next(
            (entry for entry in self.reservations if (entry["user_id"], entry["reservation_id"]) == wanted), None
        )

    def _fare(self, flight: Record, cabin: Any) -> int:
        return dict(zip(self._cabins, (flight["economy_price"], flight["business_price"]), strict=True)).get(cabin, 0)

    def _bag_fee(self, user: Record, cabin: Any, bags: Any) -> float:
        free = dict(zip(self._cabins, FREE_BAGS[user["membership_level"]], strict=True)).get(cabin, 0)
        return max(bags - free, 0) * BAG_FEE


def _route(flight: Record) -> tuple[str, str]:
    return flight["origin"], flight["destination"]


def _charge(user: Record, method: Any, amount: float) -> bool:
    """Take `amount`, or refund it if negative. An unknown method succeeds and moves nothing."""
    if method not in ("cash", "bank"):
        return True
    if amount > user[f"{method}_balance"]:
        return False
    user[f"{method}_balance"] -= amount
    return True
