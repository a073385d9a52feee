"""The Gradio application: two forms between two slots, which the site's script fills with the current view."""

import threading
from importlib.resources import files

import gradio as gr

from leaderboard import pages, views
from leaderboard.access import Access
from leaderboard.pages import request, upload
from leaderboard.routes import app_arguments
from leaderboard.settings import SiteSettings
from submissions.service import Service

_TOP = """<div class="site">
<p id="site-offline" class="notice warn" role="status" hidden>The board is not answering. Trying again…</p>
<div id="site-top"></div></div>"""
_MAIN = '<div class="site" id="site-main"><div class="skeleton" role="status">Loading the board…</div></div>'


def launch(service: Service, settings: SiteSettings) -> gr.Blocks:
    """Serve from a background thread until `close()`. The address is in `local_url`."""
    access = Access(settings, service.table.read_only)
    with gr.Blocks(title="ToolUse.1", analytics_enabled=False, fill_width=True, delete_cache=(600, 3600)) as site:
        top = gr.HTML(_TOP, js_on_load=_static("site.js") + _static("signin.js"), apply_default_css=False)
        upload.form(service, access)
        request.form(service, access, opened=top.select)
        gr.HTML(_MAIN, js_on_load=None, apply_default_css=False)
    # So that the first visitor does not wait for the board to be ranked.
    threading.Thread(
        target=pages.warm, args=[service], kwargs={"checked_by_default": settings.on_space}, daemon=True
    ).start()
    site.launch(
        server_name=f"[{settings.host}]" if ":" in settings.host else settings.host,
        server_port=settings.port,
        app_kwargs=app_arguments(service, access, checked_by_default=settings.on_space),
        theme=_theme(),
        # Not `css`: Gradio rewrites those selectors, and breaks any that has a comma inside :is().
        head=views.head(),
        max_file_size=service.settings.max_file_bytes,
        footer_links=[],
        prevent_thread_lock=True,
        quiet=True,
        share=False,
        pwa=False,
        ssr_mode=False,
        mcp_server=False,
        run_history=False,
        enable_monitoring=False,
    )
    return site


def _static(name: str) -> str:
    return (files("leaderboard") / "static" / name).read_text(encoding="utf-8")


def _theme() -> gr.themes.Base:
    colours = {
        "body_background_fill": ("#fbfbfa", "#101316"),
        "block_background_fill": ("#ffffff", "#171b1f"),
        "button_primary_background_fill": ("#0f6b63", "#5ccfc0"),
        "button_primary_background_fill_hover": ("#0b544e", "#83ded2"),
        "button_primary_text_color": ("#ffffff", "#101316"),
        "body_text_color_subdued": ("#5a636d", "#9da7b1"),
    }
    # The bundled semibold faces, which are the default, lack most letters.
    sans, mono = (gr.themes.LocalFont(name, weights=(400, 700)) for name in ("IBM Plex Sans", "IBM Plex Mono"))
    theme = gr.themes.Base(
        primary_hue="teal", neutral_hue="zinc", font=[sans, "system-ui", "sans-serif"], font_mono=[mono, "monospace"]
    )
    return theme.set(
        **{name: light for name, (light, _) in colours.items()},
        **{f"{name}_dark": dark for name, (_, dark) in colours.items()},
    )
