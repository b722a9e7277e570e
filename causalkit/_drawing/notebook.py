"""Show a picture in a notebook at once, and only once."""

import sys

from causalkit.pictures import Picture


class DagPicture(Picture):
    """A picture that, once shown, stays quiet as the value of that cell's last line."""

    _just_shown = False

    def _ipython_display_(self) -> None:
        from IPython.display import display

        if not self._just_shown:
            display(self._repr_mimebundle_(), raw=True)

    def show_in_notebook(self) -> None:
        """Show the picture under the running cell. Outside a notebook, do nothing."""
        shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
        if shell is None:
            return
        self._ipython_display_()
        self._just_shown = True

        def cell_ended() -> None:
            self._just_shown = False
            shell.events.unregister("post_execute", cell_ended)

        shell.events.register("post_execute", cell_ended)
