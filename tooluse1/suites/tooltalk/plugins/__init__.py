"""The 28 simulated tools. Each takes the world and its documented arguments.

As upstream, nothing checks types beforehand, and what a tool changed before it failed stays changed. Replies hold
copies of records, so that a later call cannot alter an earlier reply.
"""

from collections.abc import Callable
from typing import Any

from tooluse1.suites.tooltalk.plugins import accounts, alarms, events, mail, reminders, weather

HANDLERS: dict[str, Callable[..., dict[str, Any]]] = {
    "ChangePassword": accounts.change_password,
    "DeleteAccount": accounts.delete,
    "GetAccountInformation": accounts.information,
    "LogoutUser": accounts.log_out,
    "QueryUser": accounts.query,
    "RegisterUser": accounts.register,
    "ResetPassword": accounts.reset_password,
    "SendVerificationCode": accounts.send_code,
    "UpdateAccountInformation": accounts.update,
    "UserLogin": accounts.log_in,
    "AddAlarm": alarms.add,
    "DeleteAlarm": alarms.delete,
    "FindAlarms": alarms.find,
    "CreateEvent": events.create,
    "DeleteEvent": events.delete,
    "ModifyEvent": events.modify,
    "QueryCalendar": events.query,
    "SearchInbox": mail.search_inbox,
    "SendEmail": mail.send_email,
    "SearchMessages": mail.search_messages,
    "SendMessage": mail.send_message,
    "AddReminder": reminders.add,
    "CompleteReminder": reminders.complete,
    "DeleteReminder": reminders.delete,
    "GetReminders": reminders.get,
    "CurrentWeather": weather.current,
    "ForecastWeather": weather.forecast,
    "HistoricWeather": weather.historic,
}
