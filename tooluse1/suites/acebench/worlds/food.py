"""Food delivery."""

from collections.abc import Mapping
from typing import Any

from tooluse1.suites.acebench.worlds.app import ApiError, App, Device, Record, Say


class FoodPlatform(App):
    saved = ("users", "logged_in_users", "orders")

    def __init__(self, literals: Mapping[str, Any], device: Device, lang: str) -> None:
        super().__init__(literals, device, lang)
        self.users = self._start("users")
        self.logged_in_users = self._start("logged_in_users")
        self.orders = self._start("orders")
        self._menus = {name: merchant["menu"] for name, merchant in self._start("merchant_list").items()}

    def login_food_platform(self, say: Say, /, username: Any, password: Any) -> Record:
        if not self._device.wifi:
            return say.no(0)
        if username not in self.users:
            return say.no(1)
        if self.users[username]["password"] != password:
            return say.no(2)
        if username in self.logged_in_users:
            return say.no(3, username)
        self.logged_in_users.append(username)
        return say.ok(4, username)

    def view_logged_in_users(self, say: Say, /) -> Record:
        return say.found(0, logged_in_users=self.logged_in_users)

    def check_balance(self, say: Say, /, user_name: Any) -> float:
        return self.users[user_name]["balance"] if user_name in self.users else 0.0

    def get_products(self, say: Say, /, merchant_name: Any) -> list[Record] | Record:
        return self._menus.get(merchant_name) or say.no(0, merchant_name)

    def add_food_delivery_order(self, say: Say, /, username: Any, merchant_name: Any, items: Any) -> Record:
        if username not in self.logged_in_users:
            return say.no(0, username)
        if merchant_name not in self._menus:
            return say.no(1)
        lines, total = [], 0.0
        for item in items:
            product, quantity = item.get("product"), item.get("quantity", 1)
            if not isinstance(quantity, int) or quantity <= 0:
                return say.no(2, quantity, product)
            price = next((dish["price"] for dish in self._menus[merchant_name] if dish["product"] == product), None)
            if price is None:
                return say.no(3, product, merchant_name)
            total += price * quantity
            lines.append({"product": product, "quantity": quantity, "price_per_unit": price})
        user = self.users[username]
        if total > user["balance"] or (self._lang == "zh" and total == user["balance"]):
            return say.no(4)
        user["balance"] -= total
        self.orders.append(
            {"user_name": username, "merchant_name": merchant_name, "items": lines, "total_price": total}
        )
        return say.ok(5, merchant_name, total)

    def view_orders(self, say: Say, /, user_name: Any) -> Record:
        return say.found(0, orders=[order for order in self.orders if order["user_name"] == user_name])

    def search_orders(self, say: Say, /, keyword: Any) -> Record:
        keyword = keyword.lower() if self.orders else keyword
        return say.found(0, orders=[order for order in self.orders if self._mentions(order, keyword)])

    def _mentions(self, order: Record, keyword: str) -> bool:
        if keyword in order["merchant_name"].lower():
            return True
        if self._lang == "zh" and order["items"]:
            raise ApiError("search_orders cannot search the products of an order")
        return any(keyword in item["product"].lower() for item in order["items"])
