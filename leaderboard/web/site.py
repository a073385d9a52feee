"""The Gradio application: the server, its named endpoints, and two pages with a form each, which the site frames."""

import gradio as gr

from leaderboard import pages
from leaderboard.api import build_api
from leaderboard.auth.access import AccessPolicy
from leaderboard.pages import document, request, upload
from leaderboard.settings import SiteSettings
from leaderboard.web.endpoints import add_endpoints
from leaderboard.web.routes import app_arguments
from submissions.service import Service

# Tells the site that the form is drawn. `trigger` comes from Gradio, and tells the form each time that it is shown.
_ON_LOAD = """
window.addEventListener("site:form", () => trigger("select"));
window.frameElement?.dispatchEvent(new Event("site:drawn"));
"""


def launch(service: Service, settings: SiteSettings) -> gr.Blocks:
    """Serve from a background thread until `close()`. The address is in `local_url`."""
    access = AccessPolicy(settings, service.read_only)
    with gr.Blocks(title="ToolUse.1", analytics_enabled=False, fill_width=True, delete_cache=(600, 3600)) as site:
        reading = add_endpoints(build_api(service), access)
    with site.route("Upload", "/upload-form", show_in_navbar=False):
        upload.form(service, access)
        _framed()
    with site.route("Request", "/request-form", show_in_navbar=False):
        request.form(service, access, opened=_framed().select)
    site.queue(max_size=256)
    # Before listening: a visitor who came during it would rank the board a second time, and slow both.
    pages.warm(service, checked_by_default=settings.on_space)
    site.launch(
        server_name=f"[{settings.host}]" if ":" in settings.host else settings.host,
        server_port=settings.port,
        app_kwargs=app_arguments(service, access, checked_by_default=settings.on_space, reading=reading),
        theme=_theme(),
        # Again, to come after Gradio's reset. Not as `css`, whose selectors Gradio rewrites and breaks.
        head=document.styles(),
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


def _framed() -> gr.HTML:
    gr.Navbar(visible=False)
    return gr.HTML(elem_id="form-opening", js_on_load=_ON_LOAD, apply_default_css=False)


def _theme() -> gr.themes.Base:
    colours = {
        "body_background_fill": ("#fbfbfa", "#101316"),
        "block_background_fill": ("#ffffff", "#171b1f"),
        "input_background_fill": ("#f2f3f3", "#20262b"),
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
